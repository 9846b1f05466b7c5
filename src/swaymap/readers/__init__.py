"""Tables and exports, recognised by content and read into a Network."""
