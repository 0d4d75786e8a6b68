package avro

import (
	"fmt"
	"math"
	"time"

	"github.com/registryd/registryd/schema/avro"
)

const secondsPerDay = 24 * 60 * 60

// timeFormat is how a logical type of time is written, and how it is read, with any number of decimals.
type timeFormat struct {
	written, read string
	perSecond     int64 // 0 for a date
	timeOfDay     bool
}

const localTime = "2006-01-02T15:04:05"

var timeFormats = [avro.Duration + 1]timeFormat{
	avro.Date:                 {time.DateOnly, time.DateOnly, 0, false},
	avro.TimeMillis:           {time.TimeOnly + ".000", time.TimeOnly, 1e3, true},
	avro.TimeMicros:           {time.TimeOnly + ".000000", time.TimeOnly, 1e6, true},
	avro.TimestampMillis:      {localTime + ".000Z", time.RFC3339, 1e3, false},
	avro.TimestampMicros:      {localTime + ".000000Z", time.RFC3339, 1e6, false},
	avro.TimestampNanos:       {localTime + ".000000000Z", time.RFC3339, 1e9, false},
	avro.LocalTimestampMillis: {localTime + ".000", localTime, 1e3, false},
	avro.LocalTimestampMicros: {localTime + ".000000", localTime, 1e6, false},
	avro.LocalTimestampNanos:  {localTime + ".000000000", localTime, 1e9, false},
}

// The seconds of the years 0 to 9999, which have four digits.
const firstSecond, lastSecond = -62167219200, 253402300799

// appendTime writes a date or time as a string, if it is in range.
func appendTime(dst []byte, logical avro.Logical, v int64) ([]byte, bool) {
	format := &timeFormats[logical]
	var t time.Time
	if logical == avro.Date {
		t = time.Unix(v*secondsPerDay, 0)
	} else {
		t = time.Unix(v/format.perSecond, v%format.perSecond*(1e9/format.perSecond))
	}
	seconds := t.Unix()
	if seconds < firstSecond || seconds > lastSecond || format.timeOfDay && (seconds < 0 || seconds >= secondsPerDay) {
		return dst, false
	}
	return append(t.UTC().AppendFormat(append(dst, '"'), format.written), '"'), true
}

func parseTime(logical avro.Logical, text string) (int64, error) {
	format := &timeFormats[logical]
	t, err := time.Parse(format.read, text)
	if err != nil {
		example := time.Unix(sampleDay*secondsPerDay+sampleTimeOfDay, 0).UTC().Format(format.written)
		return 0, fmt.Errorf("expected %s, like %q, found %.60q", logical, example, text)
	}
	seconds := t.Unix()
	if logical == avro.Date {
		return seconds / secondsPerDay, nil
	}
	if format.timeOfDay {
		seconds -= firstSecond
	}
	unit := 1e9 / format.perSecond
	if int64(t.Nanosecond())%unit != 0 {
		return 0, fmt.Errorf("%.60q is more precise than %s", text, logical)
	}
	if unit == 1 && (t.Before(time.Unix(0, math.MinInt64)) || t.After(time.Unix(0, math.MaxInt64))) {
		return 0, fmt.Errorf("%.60q is out of range for %s", text, logical)
	}
	return seconds*format.perSecond + int64(t.Nanosecond())/unit, nil
}
