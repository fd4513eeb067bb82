"""On PYTHONPATH, this lets worker processes open the fake model of these tests."""

from radvqa import loading

loading._CLASSES["fake"] = ("fake_model", "FakeModel")
loading._CLASSES["fake-asker"] = ("fake_model", "FakeAsker")
