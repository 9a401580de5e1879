package report

import (
	"fmt"
	"slices"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/decoder"
)

// direction is how one decoder fares on the files of one release.
type direction struct {
	Writer string `json:"written_by"`
	Reader string `json:"read_by"`
	// Way is "upgrade" for a newer reader, "rollback" for an older one, and "same".
	// It is empty where the order of the two is unknown.
	Way string `json:"direction,omitempty"`
	// Of the Total, Read are readable, and Differently of those have another value
	// than their writer gives them.
	Total       int  `json:"total"`
	Read        int  `json:"read"`
	Differently int  `json:"read_differently"`
	Unavailable bool `json:"unavailable,omitzero"`
}

// directions returns a row for each release that wrote files, oldest first.
func (m *Matrix) directions() (rows [][]direction) {
	written := map[string][]int{}
	for i, f := range m.Fixtures {
		if own, ran := m.own(i); f.Entry.Release != "" && (wasReadable(f.Entry) || ran && own.Outcome == decoder.Readable) {
			written[f.Entry.Release] = append(written[f.Entry.Release], i)
		}
	}
	writers := slices.Clone(m.Releases)
	for _, f := range m.Fixtures {
		if !slices.Contains(writers, f.Entry.Release) {
			writers = append(writers, f.Entry.Release)
		}
	}
	for _, writer := range writers {
		if len(written[writer]) == 0 {
			continue
		}
		row := make([]direction, len(m.Columns))
		for j := range m.Columns {
			row[j] = m.direction(writer, &m.Columns[j], written[writer])
		}
		rows = append(rows, row)
	}
	return rows
}

// wasReadable tells a release's files from the damaged ones that were made for it.
func wasReadable(e *manifest.Entry) bool {
	return e.Outcome == decoder.Readable || slices.ContainsFunc(e.Changes, func(c manifest.Change) bool { return c.Was.Outcome == decoder.Readable })
}

// own returns what a fixture's own release does with it, if that ran.
func (m *Matrix) own(fixture int) (cell Cell, ran bool) {
	at := slices.IndexFunc(m.Columns, func(c Column) bool { return c.Name == m.Fixtures[fixture].Entry.Release && c.Error == "" })
	if at < 0 {
		return Cell{}, false
	}
	return m.Columns[at].Cells[fixture], true
}

func (m *Matrix) direction(writer string, reader *Column, fixtures []int) direction {
	d := direction{Writer: writer, Reader: reader.Name, Total: len(fixtures), Unavailable: reader.Error != ""}
	switch w, r := slices.Index(m.Releases, writer), slices.Index(m.Releases, reader.Name); {
	case writer == reader.Name:
		d.Way = "same"
	case w >= 0 && r > w:
		d.Way = "upgrade"
	case r >= 0 && r < w:
		d.Way = "rollback"
	}
	for _, i := range fixtures {
		cell := reader.cell(i)
		if cell.Outcome != decoder.Readable {
			continue
		}
		differs := cell.Status == ValueChanged
		if own, ran := m.own(i); ran && own.Outcome == decoder.Readable {
			differs = cell.value() != own.value()
		}
		if d.Read++; differs {
			d.Differently++
		}
	}
	return d
}

// Word gives the counts.
func (d direction) Word() string {
	switch {
	case d.Unavailable:
		return "no run"
	case d.Differently > 0:
		return fmt.Sprintf("%d of %d, %d differently", d.Read, d.Total, d.Differently)
	}
	return fmt.Sprintf("%d of %d", d.Read, d.Total)
}

// Tone says whether the files are safe with the reader.
func (d direction) Tone() tone {
	switch {
	case d.Unavailable:
		return neutral
	case d.Read < d.Total:
		return grave
	case d.Differently > 0:
		return mild
	}
	return good
}
