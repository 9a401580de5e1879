// Package tomlfile reads and edits the TOML files that people keep by hand.
//
// Reading is strict, and every error names the file, the line and the cause.
// Editing changes the text in place, so comments and layout survive. The package
// knows no particular file's keys.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/icecore-dev/icecore/internal/fault"
)

// File is the text of a TOML file, without a byte-order mark.
type File struct {
	Name string
	Text []byte
}

// New turns stored bytes into a File. The name is for messages.
func New(name string, data []byte) (File, error) { return NewLarge(name, data, MaxSize) }

// NewLarge is [New] for a file that icecore writes, and that may have long lists.
func NewLarge(name string, data []byte, maxSize int) (File, error) {
	if len(data) > maxSize {
		return File{}, fault.Invalid.Errorf("%s: larger than the limit of %d MiB", name, maxSize>>20)
	}
	if len(data) > MaxSize && countItems(data) > maxItems {
		return File{}, fault.Invalid.Errorf("%s: more items than the limit of %d", name, maxItems)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return File{}, fault.Invalid.Errorf("%s: %w", name, err)
	}
	f := File{name, text}
	return f, f.checkLimits()
}

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|={7}|>{7})`)

// Decode fills the struct that v points to, and refuses keys that it lacks.
func (f File) Decode(v any) error {
	// The decoder reads the whole text again for each unknown key, so in a large
	// file the first one is found without it.
	var err error
	if len(f.Text) > harmless {
		f.walk(func(key []string, offset int, _ bool) {
			if err == nil && suggest(reflect.TypeOf(v), key) != "" {
				err = f.unknownKey(v, key, f.lineOf(offset))
			}
		})
	}
	if err != nil {
		return err
	}
	if err = toml.NewDecoder(bytes.NewReader(f.Text)).DisallowUnknownFields().Decode(v); err == nil {
		return nil
	}
	if at := conflictMarker.FindIndex(f.Text); at != nil {
		return f.errorAt(f.lineOf(at[0]), "a merge-conflict marker; finish the merge, keeping what both sides added")
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return f.unknownKey(v, first.Key(), line)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		if text := f.line(line); !utf8.Valid(text) {
			return f.errorAt(line, fmt.Sprintf("%.200q is not valid UTF-8, which TOML requires", text))
		}
		return f.errorAt(line, leadByte.ReplaceAllString(plain(bad), "")+f.oddCharacter(line, column))
	}
	return f.errorAt(0, strings.TrimPrefix(err.Error(), "toml: "))
}

// leadByte is how the parser names a character outside ASCII: by its first byte.
var leadByte = regexp.MustCompile(`(:| but got)? U\+00[C-F][0-9A-F] '.'`)

// oddCharacter names the character at a position, if it is outside ASCII. A no-break
// space or a curly quote is hard to see.
func (f File) oddCharacter(line, column int) string {
	text := f.line(line)
	if r, size := utf8.DecodeRune(text[min(column-1, len(text)):]); size > 1 {
		return fmt.Sprintf("; the character there is %#U", r)
	}
	return ""
}

func (f File) line(number int) []byte {
	lines := bytes.SplitN(f.Text, []byte("\n"), number+1)
	return lines[min(number, len(lines))-1]
}

func (f File) unknownKey(v any, key []string, line int) error {
	return f.errorAt(line, fmt.Sprintf("unknown key %.200q%s", strings.Join(key, "."), suggest(reflect.TypeOf(v), key)))
}

// Peek fills v from the keys that it has, and ignores all others and all errors.
// It lets a caller read a file's version before it knows the file's keys.
func (f File) Peek(v any) { _ = toml.Unmarshal(f.Text, v) }

var wrongType = regexp.MustCompile(`cannot decode TOML (\w+(?: \w+)?) into .*?(\S+)$`)

// plain rewords the parser's complaint about a Go type for someone who edits TOML.
func plain(err *toml.DecodeError) string {
	text := strings.TrimPrefix(err.Error(), "toml: ")
	m := wrongType.FindStringSubmatch(text)
	if m == nil || len(err.Key()) == 0 {
		return text
	}
	var want string
	switch goType := strings.TrimPrefix(m[2], "*"); {
	case strings.HasPrefix(goType, "[]"):
		want = `a list, such as ["a", "b"]`
	case strings.HasPrefix(goType, "int"):
		want = "a whole number"
	case goType == "bool":
		want = "true or false"
	case goType == "string":
		want = "a string in quotes"
	default:
		return fmt.Sprintf("%s cannot be a TOML %s", strings.Join(err.Key(), "."), m[1])
	}
	return fmt.Sprintf("%s must be %s, not a TOML %s", strings.Join(err.Key(), "."), want, m[1])
}

// Errorf returns an error that points at the line of key, or of the nearest table
// around it that the file has.
func (f File) Errorf(key []string, format string, args ...any) error {
	line, best := 0, 0
	f.walk(func(full []string, offset int, _ bool) {
		shared := 0
		for shared < min(len(full), len(key)) && full[shared] == key[shared] {
			shared++
		}
		if shared > best {
			line, best = f.lineOf(offset), shared
		}
	})
	return f.errorAt(line, fmt.Sprintf(format, args...))
}

func (f File) errorAt(line int, cause string) error {
	if line == 0 {
		return fault.Invalid.Errorf("%s: %s", f.Name, cause)
	}
	return fault.Invalid.Errorf("%s:%d: %s", f.Name, line, cause)
}

func (f File) lineOf(offset int) int { return 1 + bytes.Count(f.Text[:offset], []byte("\n")) }

// walk visits each table header and each key, with its full name.
func (f File) walk(visit func(key []string, offset int, header bool)) {
	var table []string
	var enter func(n *unstable.Node, key []string)
	enter = func(n *unstable.Node, key []string) {
		if header := n.Kind == unstable.Table || n.Kind == unstable.ArrayTable; header || n.Kind == unstable.KeyValue {
			key = slices.Clip(key)
			if header {
				key = nil
			}
			offset := 0
			for it := n.Key(); it.Next(); {
				key, offset = append(key, string(it.Node().Data)), int(it.Node().Raw.Offset)
			}
			if header {
				table = key
			}
			visit(key, offset, header)
		}
		for it := n.Children(); it.Next(); {
			enter(it.Node(), key)
		}
	}
	var p unstable.Parser
	for p.Reset(f.Text); p.NextExpression(); {
		enter(p.Expression(), table)
	}
}

// suggest lists the keys that the table around an unknown key may have.
func suggest(t reflect.Type, key []string) string {
	for _, step := range key {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() == reflect.Map {
			t = t.Elem()
			continue
		}
		if t.Kind() != reflect.Struct {
			break
		}
		var names []string
		var next reflect.Type
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			if name != "" && strings.EqualFold(name, step) { // As the decoder matches them.
				next = field.Type
			} else if name != "" && name != "-" {
				names = append(names, name)
			}
		}
		if next == nil {
			return "; the keys here are " + strings.Join(names, ", ")
		}
		t = next
	}
	return ""
}
