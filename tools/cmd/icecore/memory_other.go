//go:build !linux

package main

import "math"

// memoryCap knows of no limit on this system.
func memoryCap() int64 { return math.MaxInt64 }
