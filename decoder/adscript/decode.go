package adscript

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/icecore-dev/icecore/decoder"
)

// Decode is the [decoder.Func] for scripts, in [decoder.Bytes] mode. It is safe
// for concurrent use.
func Decode(in decoder.Input) (decoder.Result, error) {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	result, err := p.decode(in)
	result.Value = bytes.Clone(result.Value)
	return result, err
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// Serve is [decoder.Serve] with [Decode], but does not copy each value.
func Serve(in io.Reader, out io.Writer) error {
	return decoder.Serve(in, out, decoder.Bytes, new(parser).decode)
}

// decode returns a value that is valid until p is used again.
func (p *parser) decode(in decoder.Input) (decoder.Result, error) {
	if err := p.parse(in.Data); err != nil {
		if r, ok := errors.AsType[*Refusal](err); ok {
			return decoder.Refuse(Code, r.Site, r.Message), nil
		}
		return decoder.Result{}, err
	}
	p.json = p.script.appendJSON(p.json[:0])
	return decoder.Result{Outcome: decoder.Readable, Value: p.json, Verbatim: true, Features: p.script.Features()}, nil
}
