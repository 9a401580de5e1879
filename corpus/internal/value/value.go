// Package value gives a decoded value its one canonical form, and tells two
// values apart.
//
// Output that is strict JSON is rewritten so that key order, spacing and the
// spelling of numbers and strings vanish. Any other output stands as it is.
// Digests of this form are stored for ever: docs/manifest.md defines it, and it
// must never change.
package value

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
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

var (
	errLimit     = errors.New("past icecore's limit")
	errDuplicate = errors.New("duplicate name")
)

// Value is a decoded value in canonical form.
type Value struct {
	Bytes []byte
	JSON  bool
}

// New returns the canonical form of a decoder's output, without the places that
// the JSON pointers name. It fails only for JSON that is past a limit.
func New(output []byte, ignore []string) (Value, error) {
	c := canonicalizer{
		in:  jsontext.NewDecoder(bytes.NewBuffer(output), jsontext.AllowDuplicateNames(true)),
		out: make([]byte, 0, len(output)),
	}
	switch err := c.value(parsePointers(ignore), 0); {
	case errors.Is(err, errLimit):
		return Value{}, err
	case err == nil:
		if _, err := c.in.ReadToken(); errors.Is(err, io.EOF) {
			return Value{c.out, true}, nil
		}
	}
	return Value{Bytes: output}, nil
}

// Digest returns the SHA-256 of the canonical form, in hex.
func (v Value) Digest() string {
	sum := sha256.Sum256(v.Bytes)
	return hex.EncodeToString(sum[:])
}

// HasDigest reports whether text, as it stands, is the canonical form with that digest.
func HasDigest(text []byte, digest string) bool { return Value{Bytes: text}.Digest() == digest }

// Snapshot returns the value as its snapshot file holds it: JSON with one field
// a line, so that a reviewer's diff is small, and anything else unchanged.
func (v Value) Snapshot() []byte {
	if !v.JSON {
		return v.Bytes
	}
	text := jsontext.Value(bytes.Clone(v.Bytes))
	if indentable(v.Bytes) {
		_ = text.Indent(jsontext.WithIndent("  ")) // The canonical form is valid JSON.
	}
	return append(text, '\n')
}

// indentable reports whether JSON is shallow enough to indent, and then sure to
// fit a snapshot, which it is if a line for every token would.
func indentable(text []byte) bool {
	size := len(text)
	for in := jsontext.NewDecoder(bytes.NewBuffer(text)); ; {
		if _, err := in.ReadToken(); err != nil {
			return true
		}
		if size += 2*in.StackDepth() + 2; in.StackDepth() > maxIndent || size >= MaxSnapshot {
			return false
		}
	}
}

// pointers are the steps that remain of each ignored place below the current one.
type pointers [][]string

var unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")

func parsePointers(texts []string) pointers {
	var all pointers
	for _, text := range texts {
		steps := strings.Split(text, "/")[1:]
		for i := range steps {
			steps[i] = unescapeStep.Replace(steps[i])
		}
		all = append(all, steps)
	}
	return all
}

// step descends by one name or index, and reports whether that place is ignored.
func (p pointers) step(name []byte) (below pointers, ignored bool) {
	for _, steps := range p {
		if steps[0] == "*" || steps[0] == string(name) {
			if len(steps) == 1 {
				return nil, true
			}
			below = append(below, steps[1:])
		}
	}
	return below, false
}

type canonicalizer struct {
	in      *jsontext.Decoder
	out     []byte
	members []member // of all the objects that are open
	scratch []byte
}

// member is where a member of an object lies in the output, with its comma.
type member struct {
	name       []byte
	start, end int
}

func (c *canonicalizer) value(ignore pointers, depth int) error {
	kind := c.in.PeekKind()
	if kind == '{' || kind == '[' {
		if depth == MaxDepth {
			return fmt.Errorf("the value is nested %w of %d levels", errLimit, MaxDepth)
		}
		if _, err := c.in.ReadToken(); err != nil {
			return err
		}
		if kind == '{' {
			return c.object(ignore, depth+1)
		}
		return c.array(ignore, depth+1)
	}
	raw, err := c.in.ReadValue()
	switch {
	case err != nil:
	case kind == '"':
		_, err = c.quote(raw)
	case kind == '0':
		c.out, err = appendNumber(c.out, raw)
	default:
		c.out = append(c.out, raw...)
	}
	return err
}

// quote writes a string with the fewest escapes, and returns its content.
func (c *canonicalizer) quote(raw []byte) ([]byte, error) {
	if bytes.IndexByte(raw, '\\') < 0 {
		c.out = append(c.out, raw...)
		return raw[1 : len(raw)-1], nil // The decoder reads its buffer in place.
	}
	content, err := jsontext.AppendUnquote(nil, raw)
	if err == nil {
		c.out, err = jsontext.AppendQuote(c.out, content)
	}
	return content, err
}

func (c *canonicalizer) array(ignore pointers, depth int) error {
	c.out = append(c.out, '[')
	for i := 0; c.in.PeekKind() != ']'; i++ {
		var below pointers
		ignored := false
		if len(ignore) > 0 {
			below, ignored = ignore.step([]byte(strconv.Itoa(i)))
		}
		start := len(c.out)
		if err := c.value(below, depth); err != nil {
			return err
		}
		if ignored { // The later elements keep their indexes.
			c.out = append(c.out[:start], "null"...)
		}
		c.out = append(c.out, ',')
	}
	return c.close(']')
}

func (c *canonicalizer) object(ignore pointers, depth int) error {
	c.out = append(c.out, '{')
	first, body := len(c.members), len(c.out)
	for c.in.PeekKind() != '}' {
		m := member{start: len(c.out)}
		raw, err := c.in.ReadValue()
		if err != nil {
			return err
		}
		if m.name, err = c.quote(raw); err != nil {
			return err
		}
		below, ignored := ignore.step(m.name)
		c.out = append(c.out, ':')
		if err := c.value(below, depth); err != nil {
			return err
		}
		if c.out = append(c.out, ','); ignored {
			c.out = c.out[:m.start]
		}
		m.end = len(c.out)
		c.members = append(c.members, m)
	}
	members := c.members[first:]
	c.members = c.members[:first]
	byName := func(a, b member) int { return bytes.Compare(a.name, b.name) }
	if !slices.IsSortedFunc(members, byName) {
		slices.SortFunc(members, byName)
		c.scratch = append(c.scratch[:0], c.out[body:]...)
		c.out = c.out[:body]
		for _, m := range members {
			c.out = append(c.out, c.scratch[m.start-body:m.end-body]...)
		}
	}
	for i := 1; i < len(members); i++ {
		if byName(members[i-1], members[i]) == 0 {
			return errDuplicate
		}
	}
	return c.close('}')
}

func (c *canonicalizer) close(bracket byte) error {
	c.out = append(bytes.TrimSuffix(c.out, []byte(",")), bracket)
	_, err := c.in.ReadToken()
	return err
}
