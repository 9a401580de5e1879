package frame

import "embed"

// Source is this package's code, which a generated module gets a copy of.
//
//go:embed frame.go reject.go
var Source embed.FS
