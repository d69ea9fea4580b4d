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

namespace local_groupgrade;

/**
 * Connects the site to groupgrade when an administrator saves its address.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class connection {
    /**
     * Ends the old token. If there is an address, sets everything up and shows the code that groupgrade needs.
     */
    public static function follow_setting(): void {
        global $CFG;

        account::revoke_tokens();
        if (!tool::address()) {
            return;
        }
        self::enable_rest();
        $type = tool::register();
        $details = [
            'issuer' => $CFG->wwwroot,
            'client_id' => $type->clientid,
            'deployment_id' => (string) $type->id,
            'token' => account::new_token(),
        ];
        // A click on it selects it all.
        $code = \html_writer::tag('code', base64_encode(json_encode($details)), [
            'class' => 'local-groupgrade-code d-block mt-2 text-break user-select-all',
        ]);
        \core\notification::success(get_string('connected', 'local_groupgrade') . $code);
    }

    /**
     * Switches on web services and the REST protocol.
     */
    private static function enable_rest(): void {
        global $CFG;

        if (empty($CFG->enablewebservices)) {
            add_to_config_log('enablewebservices', '0', '1', null);
            set_config('enablewebservices', 1);
        }
        \core\plugininfo\webservice::enable_plugin('rest', 1);
    }
}
