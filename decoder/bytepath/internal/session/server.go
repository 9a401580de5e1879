package session

import (
	"bytes"
	"errors"

	"github.com/icecore-dev/icecore/decoder/bytepath/internal/frame"
	"github.com/icecore-dev/icecore/decoder/bytepath/internal/receiver"
)

// server maps each stream to its target. The one target that exists echoes.
type server struct {
	*endpoint
	greeted bool
	// reachable says, for each open stream, whether its target exists.
	reachable map[uint32]bool
}

func (s *server) answer(f *frame.Frame, message *receiver.Message) error {
	switch f.Kind {
	case frame.Control:
		if f.Stream == 0 {
			return s.greet(f)
		}
		return s.open(f)
	case frame.Data:
		return s.deliver(f.Stream, message)
	case frame.Close:
		return s.end("closed", f)
	case frame.Reset:
		s.summary.Semantic.Resets++
		return s.end("reset", f)
	default:
		return nil
	}
}

func (s *server) greet(f *frame.Frame) error {
	if !bytes.Equal(f.Metadata, greeting()) {
		return errors.New("the session's carrier and security metadata changed on the way")
	}
	s.greeted = true
	s.note("greeted", 0)
	return s.send(whole(frame.Ack, frame.FlagReply, 0, nil))
}

func (s *server) open(f *frame.Frame) error {
	if !s.greeted {
		return errors.New("a stream was opened before the session")
	}
	s.reachable[f.Stream] = bytes.Equal(f.Metadata, item(frame.TagTarget, echoTarget))
	s.summary.Semantic.StreamsMapped++
	s.summary.Semantic.MostStreamsOpen = max(s.summary.Semantic.MostStreamsOpen, len(s.reachable))
	s.note("opened", f.Stream)
	flags := frame.FlagReply
	if !s.reachable[f.Stream] {
		flags |= frame.FlagError
	}
	return s.send(whole(frame.Control, flags, f.Stream, nil))
}

func (s *server) deliver(stream uint32, message *receiver.Message) error {
	if message == nil {
		return nil
	}
	if !s.reachable[stream] {
		delete(s.sinks, stream)
		s.note("discarded", stream)
		return nil
	}
	s.note("delivered", stream)
	ack := whole(frame.Ack, frame.FlagReply, stream, nil)
	return s.send(append(s.fragments(frame.FlagReply, stream, message.Bytes), ack)...)
}

func (s *server) end(event string, f *frame.Frame) error {
	delete(s.reachable, f.Stream)
	s.note(event, f.Stream)
	return s.send(whole(f.Kind, frame.FlagReply, f.Stream, nil))
}
