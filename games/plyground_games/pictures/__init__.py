"""Pictures of positions: how a game describes one, and how that becomes SVG."""
