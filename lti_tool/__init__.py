"""The LTI tool."""
