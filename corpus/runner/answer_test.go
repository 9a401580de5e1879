package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/icecore-dev/icecore/corpus/internal/value"
)

func TestCutKnownValue(t *testing.T) {
	digest := value.Value{Bytes: []byte(`{"a":1}`)}.Digest()
	for _, c := range []struct{ reason, line, want string }{
		{"the known value is the last member", `{"outcome":"readable","value":{"a":1}}` + "\r\n", `{"outcome":"readable"}`},
		{"another value must be parsed", `{"outcome":"readable","value":{"a":2}}`, ""},
		{"a later member would be lost", `{"outcome":"readable","value":{"a":1},"facts":{}}`, ""},
		{"the line does not end", `{"outcome":"readable","value":{"a":1}`, ""},
		{"the member belongs to an inner object", `{"outcome":"readable","later":{"b":0,"value":{"a":1}}`, ""},
	} {
		known := knownValue{digest: digest}
		got := string(known.cut([]byte(c.line)))
		assert.Equal(t, c.want != "", known.seen, c.reason)
		if c.want == "" {
			c.want = c.line
		}
		assert.Equal(t, c.want, got, c.reason)
	}
}
