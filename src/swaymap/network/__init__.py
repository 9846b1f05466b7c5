"""The Network type, its checks, and the simulator."""
