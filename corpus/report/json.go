package report

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/result"
)

// schema is the version of the JSON reports. Later ones only add fields.
const schema = 1

// header starts each JSON report that has an exit code.
type header struct {
	Schema int  `json:"schema"`
	OK     bool `json:"ok"`
}

func headerOf(code fault.Code) header { return header{schema, code == fault.None} }

type jsonResult struct {
	Corpus string              `json:"corpus"`
	Path   string              `json:"path"`
	Status result.Status       `json:"status"`
	Detail string              `json:"detail"`
	Diff   []result.Difference `json:"diff,omitempty"`
	Reader string              `json:"reader,omitempty"`
	Gap    *manifest.Gap       `json:"gap,omitzero"`
	Remedy []jsonStep          `json:"remedy,omitempty"`
	Input  []byte              `json:"input_base64,omitzero"`
	Seed   uint64              `json:"seed,omitzero"`
	Steps  []string            `json:"steps,omitempty"`
}

// jsonStep is one step of a remedy. Its command, if it has one, is quoted for a shell.
type jsonStep struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
}

func (r *Result) json() jsonResult {
	var steps []jsonStep
	for _, step := range r.Remedy {
		steps = append(steps, jsonStep{step.Text, plain.Command(step.Command...)})
	}
	return jsonResult{r.Corpus, r.Path, r.Status, r.Detail(), r.Diff, r.Reader, r.Gap, steps, r.Input, r.Seed, r.Steps}
}

func (r *Report) writeJSON(w io.Writer) error {
	results := make([]jsonResult, len(r.Results))
	for i := range r.Results {
		results[i] = r.Results[i].json()
	}
	return encodeJSON(w, struct {
		header
		Results     []jsonResult    `json:"results"`
		Warnings    []result.Notice `json:"warnings,omitempty"`
		Errors      []result.Notice `json:"errors,omitempty"`
		Conclusions []result.Notice `json:"conclusions,omitempty"`
		Search      *Search         `json:"fuzz,omitzero"`
	}{headerOf(r.Code()), results, r.Warnings, r.Errors, r.Conclusions, r.Search})
}

// encodeJSON writes one document on one line. A file name need not be UTF-8.
func encodeJSON(w io.Writer, doc any) error {
	out := bufio.NewWriterSize(w, 64<<10)
	// Names are unique already, and checking that would keep all those of a large value.
	err := json.MarshalWrite(logSafe{out}, doc, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))
	return cmp.Or(err, out.WriteByte('\n'), out.Flush())
}

// logSafe applies [plain.JSON] to what an encoder writes, which is always whole tokens.
type logSafe struct{ io.Writer }

func (w logSafe) Write(tokens []byte) (int, error) {
	_, err := w.Writer.Write(plain.JSON(tokens))
	return len(tokens), err
}

// streamed is valid JSON that is encoded token by token, so that the encoder need not keep it all.
type streamed []byte

func (s streamed) MarshalJSONTo(out *jsontext.Encoder) error {
	for in := jsontext.NewDecoder(bytes.NewBuffer(s), jsontext.AllowDuplicateNames(true)); ; {
		token, err := in.ReadToken()
		if err == nil {
			err = out.WriteToken(token)
		}
		if err != nil || in.StackDepth() == 0 {
			return err
		}
	}
}
