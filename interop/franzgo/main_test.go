package main

func Example() {
	main()
	// Output:
	// a: {ID:1 Total:12.5 Channel:web}
	// b: {ID:2 Total:99 Channel:web}
	// a: deleted
}
