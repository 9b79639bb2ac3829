"""Connects an agent to a referee over gRPC. No other part of the SDK imports protobuf."""
