package malformed

import "embed"

// Source is this package's code, which a generated module gets a copy of.
//
//go:embed cases.go malformed.go
var Source embed.FS
