package receiver

import "embed"

// Source is this package's code, which a generated module gets a copy of.
//
//go:embed receiver.go sequence.go
var Source embed.FS
