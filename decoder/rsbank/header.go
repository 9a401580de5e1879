package rsbank

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// Header is the start of a package. Its layout is the same in every format, so
// that any build can say who wrote a package and what it takes to read it.
type Header struct {
	// Format is the format that the package was written in.
	Format uint32
	// MinReader is the oldest format whose readers understand the package.
	MinReader uint32
	// Writer is the version of the program that wrote it. It decides nothing.
	Writer string
}

// header reads the header, and notes each field as a fact as soon as it is whole.
func (r *reader) header() (h Header, err error) {
	start, err := r.next(min(int64(len(magic)), r.left()))
	switch {
	case err != nil:
		return h, err
	case !strings.HasPrefix(magic, string(start)):
		return h, malformed(siteMagic, "the file does not start with %s, so it is not an rsbank package", magic)
	case len(start) < len(magic):
		return h, cutShort(siteMagic, "inside its signature")
	}

	if h.Format, err = r.uint32(siteFormatVersion, "inside its format version"); err != nil {
		return h, err
	}
	r.facts["format"] = strconv.FormatUint(uint64(h.Format), 10)

	if h.MinReader, err = r.uint32(siteMinReaderVersion, "inside its minimum reader version"); err != nil {
		return h, err
	}
	r.facts["min_reader"] = strconv.FormatUint(uint64(h.MinReader), 10)

	length, err := r.uint32(siteWriterLength, "inside the length of its writer's version")
	if err != nil {
		return h, err
	}
	writer, err := r.take(length, siteWriterVersion, "inside its writer's version")
	if err != nil {
		return h, err
	}
	h.Writer = string(writer)
	r.facts["writer"] = strings.ToValidUTF8(h.Writer, "\uFFFD")
	return h, nil
}

// check climbs the ladder. Only MinReader can put a package out of reach.
func (h Header) check() error {
	if h.MinReader == 0 || h.MinReader > h.Format {
		return malformed(siteVersionPair, "the header's versions are impossible: format %d with minimum reader %d", h.Format, h.MinReader)
	}
	if h.MinReader > Format {
		return &Refusal{TooNew, siteLadder, fmt.Sprintf(
			"the package was written by version %s and needs format %d, but this build reads format %d; use a newer build",
			quote(h.Writer), h.MinReader, Format)}
	}
	return nil
}

// unparsed refuses a manifest that is all there and doesn't parse. A newer
// writer may have meant it, which is true of no other failure past the ladder.
func (h Header) unparsed(problem error) error {
	if h.Format > Format {
		return &Refusal{TooNew, siteManifestParse, fmt.Sprintf(
			"the manifest does not parse: %v; it was written by version %s in format %d, and this build reads format %d; use a newer build",
			problem, quote(h.Writer), h.Format, Format)}
	}
	return malformed(siteManifestParse, "the manifest does not parse: %v", problem)
}

func (h Header) encode() []byte {
	b := binary.LittleEndian.AppendUint32([]byte(magic), h.Format)
	b = binary.LittleEndian.AppendUint32(b, h.MinReader)
	b = binary.LittleEndian.AppendUint32(b, uint32(len(h.Writer)))
	return append(b, h.Writer...)
}
