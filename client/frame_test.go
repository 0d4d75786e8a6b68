package client_test

import (
	"encoding/hex"
	"testing"

	"github.com/registryd/registryd/client"
)

func TestFrameBytes(t *testing.T) {
	guid, err := client.ParseGUID("095d71cf-1255-6b9d-5e33-0ad575b3df5d")
	if err != nil {
		t.Fatal(err)
	}
	for want, frame := range map[string]client.Frame{
		"0000000102":                         {ID: 258},
		"007fffffff":                         {ID: 1<<31 - 1},
		"01095d71cf12556b9d5e330ad575b3df5d": {GUID: guid},
	} {
		record := frame.Append(nil)
		if got := hex.EncodeToString(record); got != want {
			t.Errorf("%v: got %s, want %s", frame, got, want)
		}
		if got, payload, err := client.ParseFrame(append(record, 'x')); got != frame || string(payload) != "x" || err != nil {
			t.Errorf("%v: read back %v, %q, %v", frame, got, payload, err)
		}
		for n := range record {
			_, _, err := client.ParseFrame(record[:n])
			wantError(t, err, client.ErrTruncated)
		}
	}
}

func TestGUIDOfZerosIsNotTheIDZero(t *testing.T) {
	_, _, err := client.ParseFrame(append([]byte{1}, make([]byte, 20)...))
	wantError(t, err, client.ErrBadMagic, "zeros")
}
