// Replaces node:assert in test/support, of whose functions the probe calls none that asserts.
function rejectCall() {
  throw new Error('node:assert is not available in the probe');
}

export { rejectCall as equal, rejectCall as fail };
