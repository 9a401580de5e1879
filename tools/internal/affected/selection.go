package affected

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/icecore-dev/icecore/corpus/report"
)

// Selection is what a set of changes calls for.
type Selection struct {
	// Targets are the labels of tests, in order. Those tagged manual are left out, as `//...` leaves them out.
	Targets []string `json:"targets"`
	// Corpora are the folders, relative to the workspace, whose provenance must be checked again.
	Corpora []string `json:"corpora"`
	// Everything, if set, says why every test was selected.
	Everything string `json:"everything,omitempty"`
}

// Write writes the selection as JSON, or else its targets, one a line.
func (s *Selection) Write(w io.Writer, format report.Format, _ report.Style) error {
	if format == report.JSON {
		return json.NewEncoder(w).Encode(struct {
			Schema int `json:"schema"`
			*Selection
		}{1, s})
	}
	for _, label := range s.Targets {
		if _, err := fmt.Fprintln(w, label); err != nil {
			return err
		}
	}
	return nil
}
