package rsbank

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// description is a bank.json: what people know of a bank that its WAV files don't say.
type description struct {
	BankName *string   `json:"bankName,omitzero"`
	Samples  []listing `json:"samples"`
}

// listing describes one file of a bank.
type listing struct {
	File string `json:"file"`
	sampleKeys
}

// descriptionName names a bank's nth description. Import never rewrites
// bank.json, so each later import into a bank brings a description of its own.
func descriptionName(n int) string {
	if n == 1 {
		return "bank.json"
	}
	return fmt.Sprintf("bank.import-%d.json", n)
}

var descriptionPattern = regexp.MustCompile(`^BANK(?:\.IMPORT-([1-9][0-9]{0,8}))?\.JSON$`)

// descriptionNumber undoes descriptionName, ignoring case. It is 0 for any other name.
func descriptionNumber(name string) int {
	match := descriptionPattern.FindStringSubmatch(foldCase(name))
	if match == nil {
		return 0
	}
	if n, err := strconv.Atoi(match[1]); err == nil {
		return n
	}
	return 1
}

// descriptionsAmong picks the descriptions from a bank's file names, oldest first.
func descriptionsAmong(names []string) []string {
	found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return descriptionNumber(name) == 0 })
	slices.SortStableFunc(found, func(a, b string) int { return descriptionNumber(a) - descriptionNumber(b) })
	return found
}

// readDescription refuses unknown keys, unlike parseManifest: in a file that
// people type, an unknown key is a misspelt one, and its value would be lost.
func readDescription(path string) (*description, error) {
	f, _, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	text, err := io.ReadAll(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var d *description
	if err := json.Unmarshal(text, &d, json.RejectUnknownMembers(true)); err != nil {
		problem, offset := explainJSON(err)
		if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(e, jsontext.ErrDuplicateName) {
			problem += ": " + e.Err.Error()
		}
		line := 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: %s", path, line, problem)
	}
	if d == nil {
		return nil, fmt.Errorf("%s:1: the top level must be an object", path)
	}
	return d, nil
}

func (d description) write(w io.Writer) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  ")), d)
}
