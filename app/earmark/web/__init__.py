"""The chat page, the widget and the dashboard."""
