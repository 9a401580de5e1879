package baseline

import (
	"cmp"
	"errors"
	"io"
	"io/fs"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/icecore-dev/icecore/corpus/baseline/internal/settings"
	"github.com/icecore-dev/icecore/corpus/baseline/internal/stored"
	"github.com/icecore-dev/icecore/corpus/fault"
)

// Dump writes the settings and each stored file that exists, as one JSON object. It
// runs nothing, and returns an error unless every hash agrees with its summary.
func (s *Set) Dump(w io.Writer) error {
	dump := struct {
		Schema      int                `json:"schema"`
		Settings    *settings.Settings `json:"settings"`
		Golden      stored.Golden      `json:"golden"`
		Malformed   stored.Malformed   `json:"malformed"`
		Performance stored.Performance `json:"performance"`
	}{Schema: 1, Settings: s.settings}
	optional := func(err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	if err := cmp.Or(
		optional(stored.Read(s.path(s.goldenFile()), &dump.Golden)),
		optional(stored.Read(s.path(malformedFile), &dump.Malformed)),
		optional(stored.Read(s.path(performanceFile), &dump.Performance)),
	); err != nil {
		return err
	}
	for _, e := range dump.Golden.Entries {
		if stale := e.Stale(); len(stale) > 0 {
			return fault.Refused.Errorf("%s: the %s of %s does not match its summary; restore the file", s.path(s.goldenFile()), stale[0], e.Key)
		}
	}
	return json.MarshalEncode(jsontext.NewEncoder(w), &dump, json.OmitZeroStructFields(true), json.Deterministic(true))
}
