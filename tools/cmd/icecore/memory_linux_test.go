package main

import (
	"math"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestCgroupCap(t *testing.T) {
	for _, c := range []struct {
		reason, groups string
		want           uint64
	}{
		{"the lowest limit on the way to the root counts", "0::/jobs/one\n", 2000},
		{"a container sees its own group as the root", "0::/elsewhere\n", 3000},
		{"version 1 has a folder for each controller", "5:cpu:/jobs\n4:memory:/old\n", 1000},
		{"there may be no cgroup", "", math.MaxInt64},
	} {
		root := fstest.MapFS{
			"proc/self/cgroup":                               {Data: []byte(c.groups)},
			"sys/fs/cgroup/memory.max":                       {Data: []byte("3000\n")},
			"sys/fs/cgroup/jobs/memory.max":                  {Data: []byte("2000\n")},
			"sys/fs/cgroup/jobs/one/memory.max":              {Data: []byte("max\n")},
			"sys/fs/cgroup/memory/old/memory.limit_in_bytes": {Data: []byte("1000\n")},
		}
		assert.Equal(t, c.want, cgroupCap(root), c.reason)
	}
}
