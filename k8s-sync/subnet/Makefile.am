# What the plugin and import share to keep a subnet's counters.
