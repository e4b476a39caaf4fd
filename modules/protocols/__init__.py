"""The interfaces between the manager, the modules and the services."""
