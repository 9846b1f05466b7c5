"""The page, figures and exports."""
