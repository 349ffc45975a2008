"""The words of state-changing URLs and links, by language. core/urls/commands.py indexes them.

Entries are separated by spaces, and the words of a phrase by hyphens. Matching ignores case, separators and accents,
and accepts "ae", "oe" and "ue" for umlauts. Other scripts list their ASCII transliterations.
"""

from typing import NamedTuple


class CommandWords(NamedTuple):
    commands: str  # change state when they have an operand
    ambiguous_commands: str  # also name ordinary pages, so they need more evidence
    objects: str  # form a command with a verb, as in "delete-comment"
    carts: str  # collections that a visitor can change
    cart_verbs: str
    connectors: str  # between a cart verb and a cart
    cart_commands: str  # those that the three columns above do not generate
    sign_outs: str
    ambiguous_sign_outs: str  # also mean "to go out" or "to deregister"
    accounts: str  # path segments that precede a sign-out
    content_sections: str  # path segments below which a command is the subject of an article


COMMAND_WORDS = {
    "en": CommandWords(
        commands="""delete del remove destroy erase trash untrash purge rollback edit revert restore undo undelete
            approve unapprove reject publish unpublish activate deactivate enable disable toggle cancel unban unblock
            unlock vote upvote downvote vote-up vote-down like unlike dislike follow unfollow unwatch subscribe
            unsubscribe favorite favourite unfavorite unfavourite unflag unpin unhide revoke mark-read mark-unread
            mark-as-read mark-all-read mark-all-as-read mark-patrolled buy-now""",
        ambiguous_commands="""add save update submit set reset clear empty move watch mark send accept decline join
            leave close insert create confirm protect unprotect install uninstall retire discard dismiss reopen suspend
            unlink detach flush duplicate clone lock pin block bookmark hide spam rate mute sticky ban flag refund""",
        objects="""item items product post comment reply message thread topic forum article page review user member
            account profile order coupon address file image photo attachment tag link record row task poll subscription
            entry all id""",
        carts="""cart basket bag shopping-cart shopping-bag shopping-basket wishlist wishlists watchlist compare
            comparison product-compare favorites favourites quote""",
        cart_verbs="add put remove delete update change clear empty increase decrease add-item remove-item",
        connectors="to from 2 to-my from-my",
        cart_commands="",
        sign_outs="log-out log-off sign-out sign-off end-session",
        ambiguous_sign_outs="",
        accounts="special user users account accounts my-account customer member members admin auth session do wp sso",
        content_sections="""wiki blog news article articles doc docs documentation manual reference guide guides help
            support faq kb learn tutorial tutorials man commands functions tag tags category topics glossary dictionary
            questions""",
    ),
    "de": CommandWords(
        commands="""löschen entfernen bearbeiten stornieren kündigen abstimmen abonnieren abbestellen aktivieren
            deaktivieren freigeben wiederherstellen widerrufen""",
        ambiguous_commands="hinzufügen merken speichern ändern senden bestätigen sperren melden bewerten leeren",
        objects="artikel produkt beitrag kommentar nachricht konto bestellung abo adresse datei eintrag",
        carts="warenkorb einkaufswagen merkzettel merkliste wunschliste wunschzettel favoriten vergleich",
        cart_verbs="hinzufügen merken legen entfernen löschen ändern aktualisieren leeren",
        connectors="zum zur zu vom aus-dem",
        cart_commands="in-den-warenkorb in-den-einkaufswagen auf-den-merkzettel auf-die-merkliste auf-die-wunschliste",
        sign_outs="ausloggen",
        ambiguous_sign_outs="abmelden abmeldung",
        accounts="konto mein-konto kundenkonto kunde benutzer spezial",
        content_sections="hilfe ratgeber anleitung anleitungen magazin handbuch lexikon wörterbuch themen",
    ),
    "fr": CommandWords(
        commands="""supprimer effacer retirer modifier annuler résilier voter abonner désabonner désinscrire activer
            désactiver approuver""",
        ambiguous_commands="ajouter enregistrer envoyer valider confirmer signaler bloquer vider suivre publier",
        objects="article produit commentaire message compte commande abonnement adresse fichier annonce",
        carts="panier favoris liste-envies comparateur",
        cart_verbs="ajouter ajout supprimer retirer modifier vider",
        connectors="au aux du des le à-la",
        cart_commands="",
        sign_outs="se-déconnecter déconnecter",
        ambiguous_sign_outs="déconnexion",
        accounts="compte mon-compte utilisateur client membre espace-client",
        content_sections="aide actualités conseils dictionnaire conjugaison définition",
    ),
    "es": CommandWords(
        commands="""eliminar borrar quitar editar cancelar anular votar suscribir suscribirse desuscribir activar
            desactivar aprobar darse-de-baja""",
        ambiguous_commands="añadir agregar guardar enviar confirmar bloquear denunciar vaciar seguir publicar",
        objects="artículo producto comentario mensaje cuenta pedido suscripción dirección archivo",
        carts="carrito carro cesta favoritos lista-de-deseos",
        cart_verbs="añadir agregar eliminar borrar quitar actualizar vaciar",
        connectors="al a a-la del de",
        cart_commands="",
        sign_outs="cerrar-sesión",
        ambiguous_sign_outs="salir desconectar",
        accounts="cuenta mi-cuenta usuario usuarios cliente",
        content_sections="ayuda noticias guía guías diccionario soporte",
    ),
    "pt": CommandWords(
        commands="excluir apagar remover deletar eliminar editar cancelar votar curtir descadastrar ativar desativar",
        ambiguous_commands="adicionar salvar enviar confirmar bloquear denunciar esvaziar assinar",
        objects="artigo produto comentário mensagem conta pedido assinatura endereço arquivo",
        carts="carrinho sacola favoritos lista-de-desejos",
        cart_verbs="adicionar remover excluir atualizar esvaziar limpar",
        connectors="ao aos à do da",
        cart_commands="",
        sign_outs="terminar-sessão encerrar-sessão deslogar",
        ambiguous_sign_outs="sair",
        accounts="conta minha-conta utilizador",
        content_sections="ajuda dicas dicionário suporte",
    ),
    "it": CommandWords(
        commands="""elimina eliminare cancella cancellare rimuovi rimuovere modifica annulla disdici vota disiscriviti
            disattiva approva""",
        ambiguous_commands="aggiungi salva invia conferma blocca segnala svuota attiva iscriviti",
        objects="articolo prodotto commento messaggio ordine abbonamento indirizzo",
        carts="carrello preferiti lista-desideri",
        cart_verbs="aggiungi aggiungere rimuovi elimina aggiorna svuota",
        connectors="al ai alla dal dai",
        cart_commands="",
        sign_outs="disconnetti disconnettiti",
        ambiguous_sign_outs="esci",
        accounts="utente profilo area-riservata",
        content_sections="aiuto guida notizie dizionario assistenza",
    ),
    "nl": CommandWords(
        commands="verwijderen verwijder bewerken annuleren opzeggen uitschrijven activeren deactiveren",
        ambiguous_commands="toevoegen opslaan wijzigen versturen bevestigen blokkeren stemmen abonneren",
        objects="bericht reactie bestelling abonnement adres bestand",
        carts="winkelwagen winkelmand winkelmandje verlanglijst verlanglijstje favorieten",
        cart_verbs="toevoegen verwijderen verwijder bijwerken legen leegmaken",
        connectors="aan uit",
        cart_commands="in-winkelwagen in-winkelmand in-winkelmandje",
        sign_outs="uitloggen",
        ambiguous_sign_outs="afmelden",
        accounts="mijn-account gebruiker klant",
        content_sections="hulp nieuws klantenservice handleiding woordenboek",
    ),
    "pl": CommandWords(
        commands="usuń skasuj edytuj anuluj głosuj zagłosuj subskrybuj wypisz aktywuj dezaktywuj polub",
        ambiguous_commands="dodaj zapisz wyślij potwierdź zablokuj zgłoś wyczyść obserwuj",
        objects="produkt komentarz wiadomość konto zamówienie plik wpis",
        carts="koszyk koszyka schowek schowka ulubione ulubionych",
        cart_verbs="dodaj usuń zmień wyczyść",
        connectors="do z ze",
        cart_commands="do-koszyka",
        sign_outs="wyloguj wyloguj-się wylogowanie",
        ambiguous_sign_outs="",
        accounts="moje-konto użytkownik",
        content_sections="pomoc poradnik poradniki aktualności słownik",
    ),
    "tr": CommandWords(
        commands="sil kaldır düzenle iptal iptal-et oy-ver oyla beğen abone-ol",
        ambiguous_commands="ekle kaydet gönder onayla engelle temizle",
        objects="ürün yorum mesaj hesap sipariş dosya",
        carts="sepet sepete sepetten sepeti favoriler favorilere",
        cart_verbs="ekle sil çıkar kaldır güncelle temizle boşalt",
        connectors="",
        cart_commands="",
        sign_outs="çıkış-yap oturumu-kapat",
        ambiguous_sign_outs="çıkış",
        accounts="hesap hesabım üye kullanıcı",
        content_sections="yardım haber haberler rehber sözlük",
    ),
    "ru": CommandWords(
        commands="""удалить udalit убрать ubrat редактировать redaktirovat отменить otmenit голосовать golosovat
            подписаться podpisatsya отписаться otpisatsya""",
        ambiguous_commands="добавить dobavit сохранить sohranit отправить otpravit изменить izmenit очистить ochistit",
        objects="товар tovar заказ zakaz комментарий kommentariy сообщение soobshchenie",
        carts="корзина корзину корзины korzina korzinu korziny избранное izbrannoe сравнение sravnenie",
        cart_verbs="добавить dobavit удалить udalit убрать ubrat очистить ochistit",
        connectors="в v из iz",
        cart_commands="в-корзину v-korzinu",
        sign_outs="выйти vyjti vyyti viyti",
        ambiguous_sign_outs="выход vyhod vykhod",
        accounts="кабинет kabinet lk аккаунт akkaunt служебная",
        content_sections="помощь pomosh pomoshch справка spravka статьи stati новости novosti словарь slovar",
    ),
    "ja": CommandWords(
        commands="削除 sakujo 編集 henshu henshuu 取消 取り消し torikeshi キャンセル 解約 kaiyaku 投票 touhyou tohyo",
        ambiguous_commands="追加 tsuika 保存 hozon 送信 soushin 退会 taikai",
        objects="商品 注文 コメント 記事",
        carts="カート kaato かご kago お気に入り okiniiri",
        cart_verbs="追加 tsuika 入れる ireru 削除 sakujo",
        connectors="に ni へ から",
        cart_commands="",
        sign_outs="ログアウト roguauto サインアウト",
        ambiguous_sign_outs="",
        accounts="mypage マイページ",
        content_sections="ヘルプ ニュース ブログ 使い方 tsukaikata",
    ),
    "zh": CommandWords(
        commands="删除 刪除 shanchu 移除 yichu 编辑 編輯 bianji 取消 quxiao 投票 toupiao 点赞 dianzan 退订 tuiding",
        ambiguous_commands="添加 tianjia 保存 baocun 提交 tijiao 收藏 shoucang 订阅 dingyue",
        objects="商品 订单 dingdan 评论 pinglun 文章",
        carts="购物车 購物車 gouwuche 收藏夹 shoucangjia",
        cart_verbs="加入 jiaru 添加 tianjia 删除 shanchu 清空 qingkong",
        connectors="到 dao",
        cart_commands="",
        sign_outs="退出登录 tuichu-denglu 登出 dengchu",
        ambiguous_sign_outs="退出 tuichu 注销 zhuxiao",
        accounts="用户 yonghu 会员 huiyuan",
        content_sections="帮助 bangzhu 新闻 xinwen 文档 wendang 教程 jiaocheng",
    ),
    "id": CommandWords(
        commands="hapus sunting batalkan berhenti-langganan nonaktifkan",
        ambiguous_commands="tambah simpan kirim ubah batal",
        objects="produk komentar pesan akun pesanan",
        carts="keranjang troli",
        cart_verbs="tambah tambahkan hapus kosongkan",
        connectors="ke dari",
        cart_commands="",
        sign_outs="",
        ambiguous_sign_outs="keluar",
        accounts="akun pengguna",
        content_sections="bantuan berita panduan kamus",
    ),
}
