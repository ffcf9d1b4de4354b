"""What the path tracers share: materials, skies, the lens, the film and the denoiser."""
