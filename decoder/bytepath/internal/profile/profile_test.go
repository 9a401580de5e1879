package profile

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSeedsVaryEveryChoice(t *testing.T) {
	seen := map[string]map[string]bool{}
	for seed := range uint64(64) {
		p := Compile(seed)
		assert.Equal(t, p, Compile(seed))
		for choice, value := range map[string]any{
			"id": p.ID(), "first field": p.Fields[0].Role, "header size": p.Sizes().Header, "byte order": p.BigEndian,
			"body order": p.PayloadFirst, "codes": p.KindCodes, "checksum": p.Checksum, "fragment size": p.FragmentSize,
		} {
			if seen[choice] == nil {
				seen[choice] = map[string]bool{}
			}
			seen[choice][fmt.Sprint(value)] = true
		}
	}
	for choice, values := range seen {
		assert.Greater(t, len(values), 1, choice)
	}
	assert.Len(t, seen["id"], 64)
	assert.Len(t, seen["checksum"], 4)
}

func TestIDCoversEveryChoice(t *testing.T) {
	for choice, change := range map[string]func(*Profile){
		"field order":   func(p *Profile) { p.Fields[0], p.Fields[1] = p.Fields[1], p.Fields[0] },
		"width":         func(p *Profile) { p.Fields[0].Width++ },
		"byte order":    func(p *Profile) { p.BigEndian = !p.BigEndian },
		"body order":    func(p *Profile) { p.PayloadFirst = !p.PayloadFirst },
		"kind code":     func(p *Profile) { p.KindCodes[2]++ },
		"checksum":      func(p *Profile) { p.Checksum = "other" },
		"fragment size": func(p *Profile) { p.FragmentSize++ },
	} {
		p := Compile(1)
		change(&p)
		assert.NotEqual(t, Compile(1).ID(), p.ID(), choice)
	}
}
