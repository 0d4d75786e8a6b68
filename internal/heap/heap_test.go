package heap

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestPaceFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	Pace()
	for _, c := range []struct{ megabytes, percent int }{{1, 400}, {128, 100}, {1024, 33}, {1, 400}} {
		live := make([]byte, c.megabytes<<20)
		setting := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for began := time.Now(); ; time.Sleep(time.Millisecond) {
			runtime.GC()
			if metrics.Read(setting); setting[0].Value.Uint64() == uint64(c.percent) {
				break
			}
			if time.Since(began) > 10*time.Second {
				t.Fatalf("%d MB may grow by %d%%, want %d%%", c.megabytes, setting[0].Value.Uint64(), c.percent)
			}
		}
		runtime.KeepAlive(live)
	}
}
