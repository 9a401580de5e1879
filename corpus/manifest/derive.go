package manifest

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// splice replaces length bytes at an offset of the parent.
type splice struct {
	offset, length int64
	data           []byte
}

// parseSplices reads OFFSET:LENGTH:HEX texts, and sorts them by offset.
func parseSplices(texts []string) ([]splice, error) {
	splices := make([]splice, len(texts))
	for i, text := range texts {
		parts := strings.Split(text, ":")
		if len(parts) != 3 {
			return nil, fmt.Errorf("splice %q must be OFFSET:LENGTH:HEX, such as 4:1:02", text)
		}
		offset, errOffset := parseCount(parts[0])
		length, errLength := parseCount(parts[1])
		if errOffset != nil || errLength != nil {
			return nil, fmt.Errorf("splice %q: OFFSET and LENGTH must be whole numbers, in decimal or with 0x", text)
		}
		data, err := hex.DecodeString(parts[2])
		if err != nil {
			return nil, fmt.Errorf("splice %q: HEX must be pairs of hex digits", text)
		}
		splices[i] = splice{offset, length, data}
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.offset, b.offset) })
	for i := 1; i < len(splices); i++ {
		if before := splices[i-1]; before.offset+before.length > splices[i].offset {
			return nil, fmt.Errorf("the splices at %d and %d overlap; every offset counts in the parent", before.offset, splices[i].offset)
		}
	}
	return splices, nil
}

// parseCount never takes a leading zero for octal: offsets get copied from hex dumps and listings.
func parseCount(text string) (int64, error) {
	base := 10
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		text, base = digits, 16
	}
	n, err := strconv.ParseUint(text, base, 62)
	return int64(n), err
}

// Derive writes the bytes that Truncate or Splices make of the parent's.
func (p *Provenance) Derive(dst io.Writer, parent io.Reader) error {
	take := func(dst io.Writer, n, upTo int64) error {
		_, err := io.CopyN(dst, parent, n)
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%s is shorter than %d bytes", p.Parent, upTo)
		}
		return err
	}
	if p.Truncate != nil {
		return take(dst, *p.Truncate, *p.Truncate)
	}
	splices, err := parseSplices(p.Splices)
	if err != nil {
		return err
	}
	var at int64
	for _, s := range splices {
		if err := take(dst, s.offset-at, s.offset); err != nil {
			return err
		}
		at = s.offset + s.length
		if err := take(io.Discard, s.length, at); err != nil {
			return err
		}
		if _, err := dst.Write(s.data); err != nil {
			return err
		}
	}
	_, err = io.Copy(dst, parent)
	return err
}
