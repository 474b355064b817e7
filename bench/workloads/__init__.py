"""Every workload. A name with a slash belongs to the group before it."""

from bench.workloads import extras, growth, messages, sensors, series, users

MAIN = (sensors.WORKLOAD, messages.WORKLOAD, users.WORKLOAD, users.VIEW_WORKLOAD, series.WORKLOAD)
ALL = (*MAIN, *extras.WORKLOADS, *growth.WORKLOADS)
