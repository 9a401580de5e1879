package rsbank

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
)

// The types in this file mirror the manifest's, with pointers, so that a key
// that is missing or null can be told from one that is zero.

type manifestKeys struct {
	BankName *string     `json:"bankName"`
	Entries  []entryKeys `json:"entries"`
}

type entryKeys struct {
	Name   *string `json:"name"`
	Size   *uint64 `json:"size"`
	SHA256 *Digest `json:"sha256"`
	Model  *struct {
		Samples []sampleKeys `json:"samples"`
	} `json:"model"`
}

// sampleKeys also serves bank.json, where more of them may be left out.
type sampleKeys struct {
	ID           *string   `json:"id,omitzero"`
	RelativePath *string   `json:"relativePath,omitzero"`
	SampleRate   *uint32   `json:"sampleRate,omitzero"`
	Channels     *uint32   `json:"channels,omitzero"`
	BitDepth     *uint32   `json:"bitDepth,omitzero"`
	Frames       *uint64   `json:"frames,omitzero"`
	RootNote     *int32    `json:"rootNote,omitzero"`
	Tempo        *float64  `json:"tempo,omitzero"`
	Loop         *loopKeys `json:"loop,omitzero"`
	Tags         []*string `json:"tags,omitzero"`
	Notes        *string   `json:"notes,omitzero"`
}

type loopKeys struct {
	Start *uint64 `json:"start"`
	End   *uint64 `json:"end"`
}

// parseManifest reads a manifest, and says whether it passed over unknown keys.
func parseManifest(body []byte) (m Manifest, unknownKeys bool, err error) {
	var keys manifestKeys
	err = json.Unmarshal(body, &keys, json.RejectUnknownMembers(true))
	if errors.Is(err, json.ErrUnknownName) {
		keys, unknownKeys = manifestKeys{}, true
		err = json.Unmarshal(body, &keys)
	}
	if err != nil {
		problem, _ := explainJSON(err)
		return m, false, errors.New(problem)
	}
	m, err = keys.manifest()
	return m, unknownKeys, err
}

func (k manifestKeys) manifest() (Manifest, error) {
	var gaps gaps
	m := Manifest{BankName: need(&gaps, k.BankName, "", "bankName"), Entries: []Entry{}}
	if k.Entries == nil {
		gaps.note("", "entries")
	}
	for i := 0; i < len(k.Entries) && gaps.first == nil; i++ {
		m.Entries = append(m.Entries, k.Entries[i].entry(&gaps, fmt.Sprintf("/entries/%d", i)))
	}
	return m, gaps.first
}

func (k entryKeys) entry(gaps *gaps, at string) Entry {
	e := Entry{
		Name:   need(gaps, k.Name, at, "name"),
		Size:   need(gaps, k.Size, at, "size"),
		SHA256: need(gaps, k.SHA256, at, "sha256"),
	}
	samples := need(gaps, k.Model, at, "model").Samples
	if samples == nil {
		gaps.note(at, "model/samples")
	}
	for i := 0; i < len(samples) && gaps.first == nil; i++ {
		e.Model.Samples = append(e.Model.Samples, samples[i].sample(gaps, fmt.Sprintf("%s/model/samples/%d", at, i)))
	}
	return e
}

func (k sampleKeys) sample(gaps *gaps, at string) Sample {
	s := Sample{
		ID:           need(gaps, k.ID, at, "id"),
		RelativePath: need(gaps, k.RelativePath, at, "relativePath"),
		SampleRate:   need(gaps, k.SampleRate, at, "sampleRate"),
		Channels:     need(gaps, k.Channels, at, "channels"),
		BitDepth:     need(gaps, k.BitDepth, at, "bitDepth"),
		Frames:       need(gaps, k.Frames, at, "frames"),
		RootNote:     k.RootNote,
		Tempo:        k.Tempo,
		Notes:        k.Notes,
	}
	if k.Loop != nil {
		s.Loop = &Loop{need(gaps, k.Loop.Start, at, "loop/start"), need(gaps, k.Loop.End, at, "loop/end")}
	}
	if k.Tags != nil {
		s.Tags = make([]string, len(k.Tags))
		for i, tag := range k.Tags {
			s.Tags[i] = need(gaps, tag, at, fmt.Sprint("tags/", i))
		}
	}
	return s
}

// gaps remembers the first required key that had no value.
type gaps struct{ first error }

func (g *gaps) note(at, key string) {
	if g.first == nil {
		g.first = fmt.Errorf("%s is missing or null", quote(at+"/"+key))
	}
}

func need[T any](g *gaps, value *T, at, key string) T {
	if value == nil {
		g.note(at, key)
		value = new(T)
	}
	return *value
}
