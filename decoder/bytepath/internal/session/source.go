package session

import "embed"

// Source is this package's code, which a generated module gets a copy of.
//
//go:embed endpoint.go scenario.go server.go session.go summary.go
var Source embed.FS
