package runner

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	quick "github.com/segmentio/encoding/json"

	"github.com/icecore-dev/icecore/corpus/internal/plain"
	"github.com/icecore-dev/icecore/corpus/internal/value"
	"github.com/icecore-dev/icecore/decoder"
)

// answer is a worker's line about one fixture.
type answer struct {
	Outcome  decoder.Outcome   `json:"outcome"`
	Value    jsontext.Value    `json:"value"`
	Code     string            `json:"code"`
	Message  string            `json:"message"`
	Site     string            `json:"site"`
	Facts    map[string]string `json:"facts"`
	Features []string          `json:"features"`
}

// lenient lets a value through that is not strict JSON; it is compared as bytes.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func parseAnswer(line []byte) Observation {
	var a answer
	err := json.Unmarshal(line, &a, lenient)
	o := Observation{Outcome: a.Outcome, Value: a.Value, Code: a.Code, Message: a.Message, Site: a.Site, Facts: a.Facts, Features: a.Features}
	if bad, ok := errors.AsType[*json.SemanticError](err); ok && a.Outcome != "" {
		return crashed("the worker's answer has the wrong type at %s; code, message, site, each fact and each feature are strings", bad.JSONPointer)
	}
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok && strings.Count(string(bad.JSONPointer), "/") > value.MaxDepth {
		return crashed("the worker's answer is nested past icecore's limit of %d levels", value.MaxDepth)
	}
	if err != nil && a.Outcome != "" {
		return crashed("the worker's answer is not valid JSON: %s", plain.Clip(err.Error(), 300))
	}
	if !settle(&o) {
		return crashed("%s", strayLine(line, `an answer with the outcome "readable" or "refused"`))
	}
	return o
}

func strayLine(line []byte, expected string) string {
	return fmt.Sprintf("the worker printed a line on standard output that is not %s; logs belong on standard error\n%s",
		expected, plain.Clip(string(bytes.TrimSpace(line)), 300))
}

// knownValue is a value that was parsed when its verdict was taken.
type knownValue struct {
	digest string
	seen   bool
}

// suitsQuick reports whether the quick parser reads the start of an answer as parseAnswer
// does. It has no limit on nesting, and lets an earlier member show through a null.
func suitsQuick(head []byte) bool { return len(head) <= 8<<10 && !bytes.Contains(head, []byte("null")) }

// parse is parseAnswer, but leaves the value out if it is the answer's last member and the
// known one, byte for byte. Most of a long answer is then hashed and never parsed.
func (k *knownValue) parse(line []byte) Observation {
	if k == nil || k.digest == "" {
		return parseAnswer(line)
	}
	head, rest, _ := bytes.Cut(line, []byte(`,"value":`))
	text, closed := bytes.CutSuffix(bytes.TrimSpace(rest), []byte("}"))
	if !closed || !suitsQuick(head) || (value.Value{Bytes: text}).Digest() != k.digest {
		return parseAnswer(line)
	}
	a := answer{Features: make([]string, 0, bytes.Count(head, []byte(",")))}
	// If the head makes no object, the member was not the answer's own.
	rest, err := quick.Parse(slices.Concat(head, []byte("}")), &a, quick.DontCopyString|quick.DontMatchCaseInsensitiveStructFields)
	if k.seen = err == nil && len(rest) == 0 && a.Outcome == decoder.Readable; !k.seen {
		return parseAnswer(line)
	}
	return Observation{Outcome: decoder.Readable, Facts: a.Facts, Features: a.Features}
}
