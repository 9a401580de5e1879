package adscript

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"unsafe"

	"github.com/icecore-dev/icecore/decoder"
)

// Decode is the [decoder.Func] for scripts, in [decoder.Bytes] mode. It is safe
// for concurrent use.
func Decode(in decoder.Input) (decoder.Result, error) {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	result, err := p.decode(in)
	result.Value, result.Features = bytes.Clone(result.Value), slices.Clone(result.Features)
	return result, err
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// Serve is [decoder.Serve] with [Decode], but does not copy each value.
func Serve(in io.Reader, out io.Writer) error {
	return decoder.Serve(in, out, decoder.Bytes, new(parser).decode)
}

// decode returns a value and features that are valid until p is used again.
func (p *parser) decode(in decoder.Input) (decoder.Result, error) {
	*p = parser{words: p.words[:0], flags: p.flags[:0], json: p.json, value: append(p.value[:0], valueStart...), features: p.features[:0]}
	// The script is read in place. Values and messages are copies, so none of it is used after this call.
	if err := p.parse(unsafe.String(unsafe.SliceData(in.Data), len(in.Data))); err != nil {
		if r, ok := errors.AsType[*Refusal](err); ok {
			return decoder.Refuse(Code, r.Site, r.Message), nil
		}
		return decoder.Result{}, err
	}
	p.value, p.features = p.script.finishJSON(p.value), p.script.appendFeatures(p.features)
	return decoder.Result{Outcome: decoder.Readable, Value: p.value, Verbatim: true, Features: p.features}, nil
}
