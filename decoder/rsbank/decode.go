package rsbank

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/icecore-dev/icecore/decoder"
)

// Decode is [Read] as a [decoder.Func], for input in [decoder.Bytes] mode.
//
// The value is the manifest. The facts are "writer", "format" and "min_reader",
// as far as the header was whole, also on a refusal. The features are the
// optional keys that some sample has, "newer-format" and "unknown-keys".
func Decode(in decoder.Input) (decoder.Result, error) {
	r := newReader(bytes.NewReader(in.Data), int64(len(in.Data)))
	p, err := r.read(context.Background())
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		result := decoder.Refuse(string(refusal.Code), refusal.Site, refusal.Message)
		result.Facts = r.facts
		return result, nil
	} else if err != nil {
		return decoder.Result{}, err
	}
	result, err := decoder.Read(p.Manifest)
	result.Facts, result.Features = r.facts, p.features()
	return result, err
}

func (p *Package) features() []string {
	seen := map[string]bool{}
	note := func(feature string, present bool) {
		if present {
			seen[feature] = true
		}
	}
	note("newer-format", p.Header.Format > Format)
	note("unknown-keys", p.unknownKeys)
	for _, e := range p.Manifest.Entries {
		s := e.Model.Samples[0]
		note("rootNote", s.RootNote != nil)
		note("tempo", s.Tempo != nil)
		note("loop", s.Loop != nil)
		note("tags", s.Tags != nil)
		note("notes", s.Notes != nil)
	}
	return slices.Sorted(maps.Keys(seen))
}
