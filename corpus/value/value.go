// Package value is the one comparator: it gives a decoder's output a canonical form,
// and says how two values differ under the settings of a corpus.
//
// Output that is strict JSON is rewritten so that key order, spacing and the way that
// numbers and strings are written do not count. Any other output stays as it is.
// Digests of this form are stored for ever: docs/manifest.md defines it, and it must
// never change. So only ignore affects the form. The other settings affect how two
// forms are compared.
//
// The package reads no file, and does not decide what a difference means for a fixture.
package value

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxDepth is the deepest nesting of a JSON value.
	MaxDepth = 5000
	// MaxSnapshot is the size of the largest snapshot file.
	MaxSnapshot = 256 << 20
	// maxIndent keeps the snapshot of a deep value linear in size.
	maxIndent = 40
)

// Value is a decoded value in canonical form.
type Value struct {
	Bytes []byte
	JSON  bool

	// exact is the output as it was printed, without the ignored places, if hasExact.
	exact    []byte
	hasExact bool
	// ignore is what was left out when the value was read.
	ignore *place
}

// New is [Rules.Read] with no setting but ignore.
func New(output []byte, ignore []string) (Value, error) {
	return read(output, ignoring(ignore), false)
}

// Read returns the canonical form of a decoder's output, without the ignored places.
// It fails only for JSON that is past a limit.
func (r *Rules) Read(output []byte) (Value, error) {
	r = r.orNone()
	return read(output, r.ignore, r.exact)
}

// ReadCanonical is [Rules.Read] for output that [IsCanonical] has accepted. It need not scan that again.
func (r *Rules) ReadCanonical(output []byte) (Value, error) {
	if r = r.orNone(); r.ignore != nil || r.exact || uint64(len(output)) >= math.MaxUint32 {
		return r.Read(output)
	}
	return Value{Bytes: output, JSON: true}, nil
}

// Stored returns the value in a snapshot file, which is in the exact form if exact is set.
func Stored(snapshot []byte, exact bool) (Value, error) { return read(snapshot, nil, exact) }

func read(output []byte, ignore *place, exact bool) (Value, error) {
	text, err := bytes.TrimSuffix(output, []byte("\n")), error(nil)
	if ignore != nil || !IsCanonical(text) {
		text, err = canonicalize(output, ignore)
	}
	if errors.Is(err, errLimit) {
		return Value{}, err
	}
	v := Value{Bytes: output, JSON: err == nil, hasExact: exact, ignore: ignore}
	if v.JSON {
		v.Bytes = text
	}
	if uint64(max(len(output), len(text))) >= math.MaxUint32 { // A list has 32-bit offsets.
		return Value{}, errTooLarge
	}
	if exact && v.JSON && ignore != nil {
		c := cutter{in: output}
		c.value(ignore)
		v.exact = append(c.out, c.in...)
	} else if exact {
		v.exact = output
	}
	return v, nil
}

// Digest returns the SHA-256 of the canonical form, in hex.
func (v Value) Digest() string {
	sum := sha256.Sum256(v.Bytes)
	return hex.EncodeToString(sum[:])
}

// ExactDigest returns the SHA-256 of the exact form, or "" unless the value was read
// under the exact setting.
func (v Value) ExactDigest() string {
	if !v.hasExact {
		return ""
	}
	return Value{Bytes: v.exact}.Digest()
}

// HasDigest reports whether text is already the canonical form with that digest.
func HasDigest(text []byte, digest string) bool { return Value{Bytes: text}.Digest() == digest }

// FitsSnapshot reports whether the value's snapshot is small enough to be read again.
func (v Value) FitsSnapshot() bool { return max(len(v.Bytes), len(v.exact)) < MaxSnapshot }

// Text returns the exact form if the value has one, and otherwise the canonical form.
func (v Value) Text() []byte {
	if v.hasExact {
		return v.exact
	}
	return v.Bytes
}

// Snapshot returns the content of the value's snapshot file. JSON has one field on each
// line, so that a reviewer's diff is small. An exact value or any other is unchanged.
func (v Value) Snapshot() []byte {
	if v.hasExact || !v.JSON {
		return v.Text()
	} else if !indentable(v.Bytes) {
		return append(append(newBuffer(len(v.Bytes)+1), v.Bytes...), '\n')
	}
	size := 0 // A buffer that grew in steps would take several times the memory.
	indent(v.Bytes, func(part, gap []byte) { size += len(part) + len(gap) })
	text := newBuffer(size)
	indent(v.Bytes, func(part, gap []byte) { text = append(append(text, part...), gap...) })
	return text
}

// newBuffer returns an empty buffer. It collects the garbage before it makes a large one, which
// can then take the place of earlier ones. The runtime would do that only afterwards.
func newBuffer(size int) []byte {
	if size > 16<<20 {
		runtime.GC()
	}
	return make([]byte, 0, size)
}

var (
	space     = []byte(" ")
	lineStart = []byte("\n" + strings.Repeat("  ", maxIndent))
)

// indent calls write with each part of indentable canonical JSON, and the white space that follows it.
func indent(text []byte, write func(part, gap []byte)) {
	from, depth := 0, 0
	for i := 0; i < len(text)-1; i++ {
		switch text[i] {
		case '"':
			i += valueLen(text[i:]) - 1
		case ':':
			write(text[from:i+1], space)
			from = i + 1
		}
		opens, closes := isContainer(text[i:]), i+1 < len(text) && (text[i+1] == '}' || text[i+1] == ']')
		switch {
		case opens && !closes:
			depth++
		case closes && !opens:
			depth--
		case text[i] != ',':
			continue
		}
		write(text[from:i+1], lineStart[:1+2*depth])
		from = i + 1
	}
	write(text[from:], lineStart[:1])
}

// indentable reports whether JSON is shallow enough to indent, and would fit in a
// snapshot even with a line for every token.
func indentable(text []byte) bool {
	size := len(text)
	for in := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)); ; {
		if _, err := in.ReadToken(); err != nil {
			return true
		}
		size += 2*in.StackDepth() + 2
		if in.StackDepth() > maxIndent || size >= MaxSnapshot {
			return false
		}
	}
}
