<?php
// Seeds or dumps the Shaarli in a folder: store.php ACTION FOLDER.
[, $action, $root] = $argv;
chdir($root);
require 'autoload.php';
require 'application/Utils.php';
require 'application/bookmark/LinkUtils.php';
require 'application/http/UrlUtils.php';
const HEAD = '<?php /* ', TAIL = ' */ ?>';

if ($action == 'dump') {
    $packed = substr(file_get_contents('data/datastore.php'), strlen(HEAD), -strlen(TAIL));
    foreach (unserialize(gzinflate(base64_decode($packed))) as $bookmark) {
        echo 'bookmark';
        foreach ((array) $bookmark as $name => $value) {
            echo "\t", trim($name, "\0*"), '=', json_encode($value, JSON_UNESCAPED_UNICODE);
        }
        echo "\n";
    }
    echo "settings\tsha256=", hash_file('sha256', 'data/config.json.php'), "\n";
    exit;
}

$user = getenv('APP_USER');
file_put_contents('data/config.json.php', '<?php /*' . json_encode([
    'credentials' => ['login' => $user, 'salt' => 'salt', 'hash' => sha1(getenv('APP_PASSWORD') . $user . 'salt')],
    'general' => ['title' => 'Help desk', 'timezone' => 'UTC', 'retrieve_description' => false],
    'updates' => ['check_updates' => false],
    'thumbnails' => ['mode' => 'none'],
]) . '*/ ?>');
$bookmarks = new Shaarli\Bookmark\BookmarkArray();
for ($n = 1; $n <= 120; $n++) {
    $bookmark = new Shaarli\Bookmark\Bookmark();
    $bookmark->setCreated(new DateTime("2024-06-01 -$n hours"))->setId($n)->setPrivate($n % 7 == 0)->setSticky(false);
    $bookmark->setThumbnail(false);
    $bookmark->setTitle($n % 3 ? "Printer fault $n" : "打印机故障 $n")->setTags(['desk', $n % 2 ? 'odd' : 'even']);
    $bookmark->setDescription('Serial number SN-' . $n * 37 . "\r\n第二行")->validate();
    $bookmarks[$n] = $bookmark;
}
file_put_contents('data/datastore.php', HEAD . base64_encode(gzdeflate(serialize($bookmarks))) . TAIL);
