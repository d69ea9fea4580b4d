<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

/**
 * The one setting. Saving it connects the site to groupgrade.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

if ($hassiteconfig) {
    $settings = new admin_settingpage('local_groupgrade', new lang_string('pluginname', 'local_groupgrade'));
    $ADMIN->add('localplugins', $settings);

    // The zip that groupgrade writes holds its address. An install from the command line stores the default unasked,
    // where nobody would see the connection code.
    $suggested = !CLI_SCRIPT && is_readable(__DIR__ . '/address.txt') ? trim(file_get_contents(__DIR__ . '/address.txt')) : '';
    $address = new admin_setting_configtext(
        'local_groupgrade/address',
        new lang_string('address', 'local_groupgrade'),
        new lang_string('address_desc', 'local_groupgrade'),
        $suggested,
        '/^(https?:\/\/[^\s\/?#][^\s?#]*)?$/',
        50
    );
    $address->set_updatedcallback('\local_groupgrade\connection::follow_setting');
    $settings->add($address);
}
