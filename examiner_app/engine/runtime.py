from ..runtime import Device, DeviceChoice, Runtime  # noqa: F401
