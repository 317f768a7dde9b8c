from tests.pages.conftest import office

__all__ = ["office"]
