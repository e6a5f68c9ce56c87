<?php
// The server's own catalogue is not the app's data, and each of its 80 tables would count as a control.
function adminer_object() {
	return new class extends Adminer {
		function databases($flush = true) {
			return ['desk'];
		}
	};
}
require __DIR__ . '/adminer.php';
