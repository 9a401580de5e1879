package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/icecore-dev/icecore/corpus/manifest"
)

// Dump is all that a corpus stores, apart from its fixtures' bytes.
type Dump struct {
	Settings *manifest.Settings
	Fixtures []*Detail
}

// WriteJSON writes the dump. A setting that is unset and has no default is left
// out, so the dump of an old corpus stays the same when a key is added.
func (d *Dump) WriteJSON(w io.Writer) error {
	settings, err := json.Marshal(d.Settings, json.OmitZeroStructFields(true), json.Deterministic(true))
	if err != nil {
		return err
	}
	fixtures := make([]jsonDetail, len(d.Fixtures))
	for i, detail := range d.Fixtures {
		fixtures[i] = detail.json()
	}
	return encodeJSON(w, struct {
		Schema   int            `json:"schema"`
		Settings jsontext.Value `json:"settings"`
		Fixtures []jsonDetail   `json:"fixtures"`
	}{schema, settings, fixtures})
}
