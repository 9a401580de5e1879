module github.com/icecore-dev/icecore/verifier

go 1.26.0

require (
	github.com/bmatcuk/doublestar/v4 v4.10.7
	github.com/gofrs/flock v0.13.2
	github.com/icecore-dev/icecore/corpus v0.1.0
	github.com/icecore-dev/icecore/decoder v0.1.0
	github.com/pelletier/go-toml/v2 v2.4.3
	github.com/stretchr/testify v1.12.1
	golang.org/x/mod v0.43.0
	golang.org/x/sync v0.25.0
	pgregory.net/rapid v1.3.0
)

require (
	github.com/package-url/packageurl-go v0.1.7 // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
)

require (
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/icecore-dev/icecore/internal v0.1.0
	github.com/segmentio/asm v1.2.1 // indirect
	github.com/segmentio/encoding v0.5.4 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/icecore-dev/icecore/decoder => ../decoder

replace github.com/icecore-dev/icecore/corpus => ../corpus

replace github.com/icecore-dev/icecore/internal => ../internal
