package decoder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/segmentio/asm/base64"
)

// Protocol is the version of the worker protocol that [Serve] speaks.
const Protocol = 1

type greeting struct {
	Protocol int  `json:"protocol"`
	Input    Mode `json:"input"`
}

type request struct {
	Name string  `json:"name"`
	Data content `json:"data"`
	Path string  `json:"path"`
}

// content is a fixture's bytes. They are nearly all of a request, and this base64
// decoder is several times as fast as the one that JSON would use.
type content []byte

func (c *content) UnmarshalText(text []byte) error {
	room := base64.StdEncoding.DecodedLen(len(text))
	buffer := slices.Grow(*c, room+1)[:room] // Never nil, even for an empty file.
	n, err := base64.StdEncoding.Decode(buffer, text)
	*c = buffer[:n]
	return err
}

// yieldEvery spaces the requests after which the loop yields. Go's runtime preempts a
// goroutine that has not for 10 ms, and then watches it at a cost to a fast worker.
const yieldEvery = 32

type response struct {
	Outcome  Outcome           `json:"outcome"`
	Value    jsontext.Value    `json:"value,omitzero"`
	Code     string            `json:"code,omitempty"`
	Message  string            `json:"message,omitempty"`
	Site     string            `json:"site,omitempty"`
	Facts    map[string]string `json:"facts,omitempty"`
	Features []string          `json:"features,omitempty"`
}

// Serve answers icecore's requests with decode until in ends. A program passes
// its standard input and output, and must print nothing else to the latter.
//
// It returns the first error of decode. The program should then print it to
// standard error and exit, so that icecore reports a crash for that fixture.
func Serve(in io.Reader, out io.Writer, mode Mode, decode Func) error {
	// A message may quote damaged input, which must not take the worker down.
	// Checking for duplicate names is left to icecore, which does so anyway.
	answers := &lineWriter{out: out}
	answers.encoder = jsontext.NewEncoder(&answers.line, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err := answers.write(greeting{Protocol, mode}, nil); err != nil {
		return fmt.Errorf("write the greeting: %w", err)
	}
	requests := jsontext.NewDecoder(in)
	var req request
	for served := 1; ; served++ {
		if served%yieldEvery == 0 {
			runtime.Gosched()
		}
		req = request{Data: req.Data[:0]}
		if err := json.UnmarshalDecode(requests, &req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read a request: %w", err)
		}
		r, err := decode(Input{Name: req.Name, Data: req.Data, Path: req.Path})
		if err != nil {
			return fmt.Errorf("decode %q: %w", req.Name, err)
		}
		answer := response{r.Outcome, r.Value, r.Code, r.Message, r.Site, r.Facts, r.Features}
		var verbatim []byte
		if r.Verbatim {
			answer.Value, verbatim = nil, r.Value
		}
		if err := answers.write(&answer, verbatim); err != nil {
			return fmt.Errorf("answer for %q: %w", req.Name, err)
		}
	}
}

// lineWriter sends each message in one write.
type lineWriter struct {
	out     io.Writer
	line    bytes.Buffer
	encoder *jsontext.Encoder // writes to line
}

// write sends an object, with value as a last member if there is one.
func (w *lineWriter) write(object any, value []byte) error {
	if err := json.MarshalEncode(w.encoder, object); err != nil {
		return err
	}
	if len(value) > 0 {
		w.line.Truncate(w.line.Len() - len("}\n"))
		w.line.WriteString(`,"value":`)
		w.line.Write(value)
		w.line.WriteString("}\n")
	}
	_, err := w.line.WriteTo(w.out)
	return err
}
