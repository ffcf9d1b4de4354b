"""What the particle demos share: their base, the sort and scan, the splatter and bloom."""
