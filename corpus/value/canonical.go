package value

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/icecore-dev/icecore/internal/plain"
)

var (
	errLimit    = errors.New("past icecore's limit")
	errTooLarge = fmt.Errorf("the value is %w of 4 GiB", errLimit)
	errTrailing = errors.New("more text follows the first value")
)

// canonicalize returns the canonical form of strict JSON, without the ignored places.
func canonicalize(text []byte, ignore *place) ([]byte, error) {
	size := len(text)
	if size > 1<<20 { // Most of a large snapshot can be indentation.
		size -= 2*bytes.Count(text, []byte("  ")) + bytes.Count(text, []byte("\n"))
	}
	c := canonicalizer{
		text: text,
		in:   jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)),
		out:  newBuffer(size + 1),
	}
	if err := c.value(ignore, 0); err != nil {
		return nil, err
	}
	if _, err := c.in.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errTrailing
	}
	return c.out, nil
}

type canonicalizer struct {
	text    []byte
	in      *jsontext.Decoder
	out     []byte
	members []member // of all the objects that are open
	scratch []byte
	// unescaped has the names that are written with an escape in the text.
	unescaped []byte
}

// member says where a member of an object lies in the output, with its comma, and where
// its name lies. It is small, since one object may have millions.
type member struct{ start, end, name, nameLen uint32 }

// name returns a member's name. Its offset counts through the text, and then the unescaped names.
func (c *canonicalizer) name(m member) []byte {
	if at := int(m.name) - len(c.text); at >= 0 {
		return c.unescaped[at:][:m.nameLen]
	}
	return c.text[m.name:][:m.nameLen]
}

func (c *canonicalizer) value(ignore *place, depth int) error {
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

func (c *canonicalizer) array(ignore *place, depth int) error {
	c.out = append(c.out, '[')
	for i := 0; c.in.PeekKind() != ']'; i++ {
		below := ignore.element(i)
		start := len(c.out)
		if err := c.value(below, depth); err != nil {
			return err
		}
		if below.ignored() { // The later elements keep their indexes.
			c.out = append(c.out[:start], "null"...)
		}
		c.out = append(c.out, ',')
	}
	return c.close(']')
}

func (c *canonicalizer) object(ignore *place, depth int) error {
	c.out = append(c.out, '{')
	first, body := len(c.members), len(c.out)
	for c.in.PeekKind() != '}' {
		start := len(c.out)
		raw, err := c.in.ReadValue()
		if err != nil {
			return err
		}
		name, err := c.quote(raw)
		if err != nil {
			return err
		}
		nameAt, below := int(c.in.InputOffset())-len(raw)+1, ignore.member(name)
		if len(name) != len(raw)-2 {
			nameAt, c.unescaped = len(c.text)+len(c.unescaped), append(c.unescaped, name...)
		}
		c.out = append(c.out, ':')
		if err := c.value(below, depth); err != nil {
			return err
		}
		c.out = append(c.out, ',')
		if below.ignored() {
			c.out = c.out[:start]
		}
		if uint64(max(len(c.out), nameAt)) >= math.MaxUint32 {
			return errTooLarge
		}
		if n := len(c.members); n == cap(c.members) && n > 1<<16 { // Growing in steps would leave four times as much garbage.
			c.members = slices.Grow(c.members, 1+bytes.Count(c.text[c.in.InputOffset():], []byte(":")))
		}
		c.members = append(c.members, member{uint32(start), uint32(len(c.out)), uint32(nameAt), uint32(len(name))})
	}
	members := c.members[first:]
	c.members = c.members[:first]
	byName := func(a, b member) int { return bytes.Compare(c.name(a), c.name(b)) }
	if !slices.IsSortedFunc(members, byName) {
		slices.SortFunc(members, byName)
		c.scratch = append(c.scratch[:0], c.out[body:]...)
		c.out = c.out[:body]
		for _, m := range members {
			c.out = append(c.out, c.scratch[int(m.start)-body:int(m.end)-body]...)
		}
	}
	for i := 1; i < len(members); i++ {
		if byName(members[i-1], members[i]) == 0 {
			return fmt.Errorf("the name %q occurs twice in one object", plain.Clip(string(c.name(members[i])), maxExcerpt))
		}
	}
	return c.close('}')
}

func (c *canonicalizer) close(bracket byte) error {
	c.out = append(bytes.TrimSuffix(c.out, []byte(",")), bracket)
	_, err := c.in.ReadToken()
	return err
}

// cutter copies valid JSON byte for byte, except for the ignored places.
type cutter struct {
	in, out []byte
}

// take consumes the next n bytes of the input.
func (c *cutter) take(n int) []byte {
	taken := c.in[:n]
	c.in = c.in[n:]
	return taken
}

// gap consumes the white space and punctuation before the next name, value or bracket.
func (c *cutter) gap() []byte { return c.take(len(c.in) - len(bytes.TrimLeft(c.in, " \t\r\n,:"))) }

func (c *cutter) value(ignore *place) {
	c.out = append(c.out, c.gap()...)
	if ignore == nil || !isContainer(c.in) {
		c.out = append(c.out, c.take(valueLen(c.in))...)
		return
	}
	object := c.in[0] == '{'
	c.out = append(c.out, c.take(1)...)
	body, first := len(c.out), c.gap()
	gap := first
	for i := 0; c.in[0] != '}' && c.in[0] != ']'; i++ {
		start, below := len(c.out), ignore.element(i)
		if start == body { // The first member that stays has no comma before it.
			gap = first
		}
		c.out = append(c.out, gap...)
		if object {
			name := c.take(valueLen(c.in))
			c.out, below = append(c.out, name...), ignore.member(unquote(name))
		}
		c.value(below)
		if below.ignored() && object {
			c.out = c.out[:start]
		} else if below.ignored() {
			c.out = append(c.out[:start+len(gap)], "null"...)
		}
		gap = c.gap()
	}
	if len(c.out) > body {
		c.out = append(c.out, gap...)
	}
	c.out = append(c.out, c.take(1)...)
}
