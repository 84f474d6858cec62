"""The version of the warehouse's layout. A change that an older release would misread raises it."""

SCHEMA_VERSION = 2
