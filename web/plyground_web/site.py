from plyground_app.browsing.backend import Backend as Site

__all__ = ["Site"]
