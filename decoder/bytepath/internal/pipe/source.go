package pipe

import "embed"

// Source is this package's code, which a generated module gets a copy of.
//
//go:embed pipe.go
var Source embed.FS
