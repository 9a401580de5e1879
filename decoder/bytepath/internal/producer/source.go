package producer

import "embed"

// Source is this package's code, which a generated module gets a copy of.
//
//go:embed performance.go producer.go
var Source embed.FS
