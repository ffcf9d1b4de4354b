"""What the particle demos share: their base, the sort and scan, and the splatter."""
